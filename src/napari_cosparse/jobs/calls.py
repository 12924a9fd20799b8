"""A job as data: it can be run, or written down as a script and as a command that do the same."""

import filecmp
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import napari_cosparse as cs
from napari_cosparse.images.volume import is_lazy
from napari_cosparse.io.files import FILTERS
from napari_cosparse.io.record import stem
from napari_cosparse.options.reading import SOURCE_READING, ReadOptions

SUFFIXES = {"learn": ".filters", "simulate": ".npz"}


class File(NamedTuple):
    """A file, the settings that it was read with, and what was guessed."""

    path: Path
    options: Mapping[str, Any] = {}
    guesses: Mapping[str, str] = {}

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords that read it so again."""
        given = {name: value for name, value in self.options.items() if value is not None}
        return {**given, **self.guesses}


class Input(NamedTuple):
    """A scan, volume or operator, and the file that it may have come from."""

    thing: Any
    file: File | None = None

    def is_filed(self) -> bool:
        """Whether its file still holds just that."""
        if self.file is None or not self.file.path.exists():
            return False
        own, filed = self.thing, cs.read(self.file.path, **self.file.reading)
        if isinstance(own, cs.Operator) or isinstance(filed, cs.Operator):
            return repr(own) == repr(filed) and np.array_equal(own.matrix, filed.matrix)
        is_in_place = np.allclose(own.geometry.affine, filed.geometry.affine)
        is_alike = type(own) is type(filed) and own.image_axes == filed.image_axes
        if is_lazy(own.data):  # it cannot have been edited
            return is_alike and is_in_place and own.data.shape == filed.data.shape
        return is_alike and is_in_place and np.array_equal(own.data, filed.data, equal_nan=True)


@dataclass(frozen=True)
class Call:
    """One of the public functions, with its first argument, its other inputs and its settings."""

    function: str
    source: Input | list[Input]
    inputs: Mapping[str, Input | list[Input]] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, **more: Any) -> Any:
        """Run it."""

        def things(given: Input | list[Input]) -> Any:
            return given.thing if isinstance(given, Input) else [each.thing for each in given]

        inputs = {name: things(given) for name, given in self.inputs.items()}
        return getattr(cs, self.function)(things(self.source), **inputs, **self.options, **more)

    def needs_folder(self) -> bool:
        """Whether some input has to be saved before a script can read it."""
        return not all(self._can_name(name, each) for name, each in self._all())

    def written(self, folder: Path | None) -> tuple[str, str]:
        """The script and the command. Inputs that have no file are saved, as new ones."""
        files: dict[str, list[File]] = {}
        for name, each in self._all():
            file = (self._can_name(name, each) and each.file) or _saved(each.thing, folder, name)
            files.setdefault(name, []).append(file._replace(path=file.path.resolve()))
        output = self._output_name()

        def reads(name: str) -> str:
            texts = [f"cs.read({_arguments(f.reading, repr(str(f.path)))})" for f in files[name]]
            return (
                texts[0]
                if isinstance(self.inputs.get(name, self.source), Input)
                else f"[{', '.join(texts)}]"
            )

        inputs = [f"{name}={reads(name)}" for name in self.inputs]
        script = (
            f"import napari_cosparse as cs\n\nsource = {reads('source')}\n"
            f"result = cs.{self.function}({_arguments(self.options, 'source', *inputs)})\n"
            f"cs.write({output!r}, result)\n"
        )
        words = ["cosparse", self.function, *(str(f.path) for f in files["source"]), "-o", output]
        paths = {name: [file.path for file in files[name]] for name in self.inputs}
        for name, value in {**files["source"][0].reading, **paths, **self.options}.items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                words += [
                    f"--{flag}",
                    *map(str, value if isinstance(value, list | tuple) else [value]),
                ]
        return script, shlex.join(words)

    def _all(self) -> Iterator[tuple[str, Input]]:
        for name, given in {"source": self.source, **self.inputs}.items():
            yield from ((name, each) for each in ([given] if isinstance(given, Input) else given))

    def _can_name(self, name: str, given: Input) -> bool:
        """Commands have flags for how to read only a single source, not other inputs."""
        flags: Iterable[str] = ()
        if name == "source" and isinstance(self.source, Input):
            flags = (
                dict(ReadOptions.declared()) if self.function == "reconstruct" else SOURCE_READING
            )
        return given.file is not None and set(given.file.reading) <= set(flags) and given.is_filed()

    def _output_name(self) -> str:
        """Named after the source and the job; a microscope's or camera's image stays a TIFF."""
        file = self.source.file if isinstance(self.source, Input) else None
        is_picture = file is not None and file.path.suffix.lower() in (".tif", ".tiff", ".png")
        suffix = SUFFIXES.get(self.function, ".tif" if is_picture else ".nii.gz")
        return f"{stem(file.path).lstrip('-') + '-' if file else ''}{self.function}{suffix}"


def _saved(thing: Any, folder: Path | None, name: str) -> File:
    assert folder is not None
    suffix = FILTERS.suffixes[0] if isinstance(thing, cs.Operator) else ".npz"
    paths = (folder / f"{name}-{number}{suffix}" for number in range(1, 10**6))
    path = next(path for path in paths if not path.exists())
    cs.write(path, thing)
    for earlier in folder.glob(f"{name}-*{suffix}"):  # the job may have been copied before
        if earlier != path and filecmp.cmp(earlier, path, shallow=False):
            path.unlink()
            return File(earlier)
    return File(path)


def _arguments(options: Mapping[str, Any], *first: str) -> str:
    plain = {
        name: str(value) if isinstance(value, Path) else value for name, value in options.items()
    }
    return ", ".join([*first, *(f"{name}={value!r}" for name, value in plain.items())])
