"""FairFace's label files (Kärkkäinen and Joo, 2021)."""

from pathlib import Path

import pandas as pd

from fairtwin import InputError
from fairtwin_vision.copies import open_copy, read_part
from fairtwin_vision.label_tables import column, read_table

PARTS = {"train": "fairface_label_train.csv", "test": "fairface_label_val.csv"}
OLDER = {
    **dict.fromkeys(["0-2", "3-9", "10-19", "20-29", "30-39"], "no"),
    **dict.fromkeys(["40-49", "50-59", "60-69", "more than 70"], "yes"),
}


def read_fairface(path: Path) -> pd.DataFrame:
    """Both files' rows. FairFace publishes no test labels, so its validation rows are the test rows."""
    copy, parts = open_copy(path, "FairFace"), []
    for partition, name in PARTS.items():
        if (part := read_part(copy, name, read_table)) is not None:
            ages = part[column(part, "age", name)]
            if len(odd := ages[~ages.isin(list(OLDER))]):
                raise InputError(f"{name} has the age {odd.iloc[0]!r}, which is not FairFace's; download it again")
            part = part.rename(columns={column(part, "file", name): "file"})
            parts.append(part.assign(**{"40 or older": ages.map(OLDER), "partition": partition}))
    if not parts:
        raise InputError(f"there is no {PARTS['train']} in or beside {path}; put FairFace's label files there")
    return pd.concat(parts, ignore_index=True)
