"""CelebA's attribute and partition files (Liu et al., 2015), in the official layout and in Kaggle's."""

from pathlib import Path

import pandas as pd

from fairtwin import InputError
from fairtwin_vision.archives import Archive
from fairtwin_vision.copies import open_copy, read_part
from fairtwin_vision.label_tables import column, read_table

ATTRIBUTES, PARTITIONS = "list_attr_celeba", "list_eval_partition"
WORDS = {1: "yes", "1": "yes", -1: "no", "-1": "no"}


def read_celeba(path: Path) -> pd.DataFrame:
    """The attributes as yes and no, with `gender` and `age` in words."""
    copy = open_copy(path, "CelebA")
    attributes = _part(copy, ATTRIBUTES)
    if attributes is None:
        raise InputError(
            f"there is no {ATTRIBUTES}.txt or .csv in or beside {path}; give the folder of your whole copy"
        )
    flags = attributes.apply(lambda cells: cells.astype("category").map(WORDS, na_action="ignore"))
    if flags.isna().any(axis=None):
        row = flags.index[flags.isna().any(axis=1)][0]
        raise InputError(f"{ATTRIBUTES} has other values than 1 and -1 for {row}; download it again")
    partitions = _part(copy, PARTITIONS)
    numbers = pd.Series(dtype=str) if partitions is None else partitions.iloc[:, 0].astype(str)
    table = flags.assign(
        gender=flags[column(flags, "Male", ATTRIBUTES)].map({"yes": "male", "no": "female"}),
        age=flags[column(flags, "Young", ATTRIBUTES)].map({"yes": "young", "no": "old"}),
        partition=numbers.map({"0": "train", "1": "validation", "2": "test"}).reindex(flags.index),
    )
    # The other folders of the official copy have files of the same names.
    return table.set_axis("img_align_celeba/" + flags.index.astype(str)).reset_index(names="file")


def _part(copy: Archive, stem: str) -> pd.DataFrame | None:
    """A table whose index is the files' names."""

    def official(path: Path) -> pd.DataFrame:
        # The attributes begin with a count, and their header has no name for the files, which so become the index.
        layout = {"skiprows": 1} if stem == ATTRIBUTES else {"header": None, "index_col": 0}
        try:
            return pd.read_csv(path, sep=r"\s+", **layout)
        except ValueError:
            raise InputError(f"{path.name} is not laid out as CelebA's is; download it again") from None

    if (table := read_part(copy, f"{stem}.txt", official)) is None:
        table = read_part(copy, f"{stem}.csv", read_table)
        return None if table is None else table.set_index(table.columns[0])
    return table
