"""Small scanner files, written with each format's own library."""

import ismrmrd
import numpy as np
import pydicom
from ismrmrd import xsd

PATIENT = "Private^Person"


def mrd_xml(encoded, recon, view, recon_view, centres, trajectory="cartesian"):
    def space(matrix, size):
        return xsd.encodingSpaceType(
            matrixSize=xsd.matrixSizeType(**dict(zip("xyz", matrix, strict=True))),
            fieldOfView_mm=xsd.fieldOfViewMm(**dict(zip("xyz", size, strict=True))),
        )

    limits = {
        f"kspace_encoding_step_{n + 1}": xsd.limitType(center=c) for n, c in enumerate(centres)
    }
    encoding = xsd.encodingType(
        encodedSpace=space(encoded, view),
        reconSpace=space(recon, recon_view),
        encodingLimits=xsd.encodingLimitsType(**limits),
        trajectory=xsd.trajectoryType(trajectory),
    )
    header = xsd.ismrmrdHeader(
        experimentalConditions=xsd.experimentalConditionsType(H1resonanceFrequency_Hz=63_500_000),
        subjectInformation=xsd.subjectInformationType(patientName=PATIENT),
        encoding=[encoding],
    )
    return xsd.ToXML(header)


def readout(values, *flags, centre=None, height=0.0, trajectory=None, discard=0, **counters):
    points = None if trajectory is None else np.ascontiguousarray(trajectory, np.float32)
    made = ismrmrd.Acquisition.from_array(np.ascontiguousarray(values, np.complex64), points)
    made.center_sample = values.shape[1] // 2 if centre is None else centre
    made.discard_pre = discard
    made.position[:] = 10, 20, height
    made.read_dir[:], made.phase_dir[:], made.slice_dir[:] = np.eye(3)
    for name, value in counters.items():
        setattr(
            made.idx,
            {"y": "kspace_encode_step_1", "z": "kspace_encode_step_2"}.get(name, name),
            value,
        )
    for flag in flags:
        made.set_flag(flag)
    return made


def write_mrd(path, xml, readouts):
    with ismrmrd.Dataset(str(path), mode="w") as file:
        file.write_xml_header(xml)
        for each in readouts:
            file.append_acquisition(each)
    return path


def dicom_image(pixels, **elements):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.MRImageStorage
    dataset.PatientName, dataset.SeriesInstanceUID = PATIENT, "1.2.3"
    dataset.set_pixel_data(np.ascontiguousarray(pixels, np.uint16), "MONOCHROME2", 16)
    dataset.update(elements)
    return dataset


def dicom_group(**sequences):
    group = pydicom.Dataset()
    for name, elements in sequences.items():
        item = pydicom.Dataset()
        item.update(elements)
        setattr(group, name, [item])
    return group
