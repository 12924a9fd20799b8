"""What a job may use."""

from dataclasses import dataclass

from napari_cosparse.options.declaration import Options, option

MAX_FACTOR_SIZE = 16  # the kernel unrolls each factor, so compile time grows with its area
MAX_OPERATOR_SIZE = 2**20  # filters times taps, where all filters are written out


@dataclass(frozen=True, kw_only=True)
class JobOptions(Options):
    """What a job may use."""

    device: str = option(
        "cpu",
        str,
        "cuda uses an NVIDIA GPU where the job can.",
        choices=("cpu", "cuda"),
        advanced=True,
    )
    threads: int | None = option(
        None,
        int,
        "Threads to use; else as many as this process has cores.",
        least=1,
        most=256,
        advanced=True,
    )
    memory_limit: float | None = option(
        None,
        float,
        "Gigabytes to use besides the input; else 80 % of what is free. A larger job is split.",
        least=1e-3,
        advanced=True,
    )
