"""UCI's Statlog German Credit, with its codes put into words."""

from importlib.resources import files

import pandas as pd

# For each column in the file's order, the meaning of each code; nothing for a column of numbers.
WORDS: dict[str, dict[str, str]] = {
    "checking-account": {"A11": "overdrawn", "A12": "under 200 DM", "A13": "200 DM or more", "A14": "no account"},
    "duration": {},
    "credit-history": {
        "A30": "no credit or all repaid",
        "A31": "all repaid at this bank",
        "A32": "repaid so far",
        "A33": "past delays",
        "A34": "critical or credit elsewhere",
    },
    "purpose": {
        "A40": "new car",
        "A41": "used car",
        "A42": "furniture",
        "A43": "radio or television",
        "A44": "appliances",
        "A45": "repairs",
        "A46": "education",
        "A48": "retraining",
        "A49": "business",
        "A410": "other",
    },
    "amount": {},
    "savings": {
        "A61": "under 100 DM",
        "A62": "100 to 499 DM",
        "A63": "500 to 999 DM",
        "A64": "1000 DM or more",
        "A65": "unknown or none",
    },
    "employed-since": {
        "A71": "unemployed",
        "A72": "under 1 year",
        "A73": "1 to 3 years",
        "A74": "4 to 6 years",
        "A75": "7 years or more",
    },
    "instalment-rate": {},
    "personal-status": {
        "A91": "male divorced or separated",
        "A92": "female divorced or separated or married",
        "A93": "male single",
        "A94": "male married or widowed",
    },
    "other-debtors": {"A101": "none", "A102": "co-applicant", "A103": "guarantor"},
    "resident-since": {},
    "property": {
        "A121": "real estate",
        "A122": "savings plan or life insurance",
        "A123": "car or other",
        "A124": "unknown or none",
    },
    "age": {},
    "other-instalments": {"A141": "bank", "A142": "stores", "A143": "none"},
    "housing": {"A151": "rent", "A152": "own", "A153": "free"},
    "existing-credits": {},
    "job": {
        "A171": "unemployed or unskilled non-resident",
        "A172": "unskilled resident",
        "A173": "skilled",
        "A174": "management or self-employed",
    },
    "dependants": {},
    "telephone": {"A191": "no", "A192": "yes"},
    "foreign-worker": {"A201": "yes", "A202": "no"},
}
FEMALE = ("A92", "A95")


def read_german(*, codes: bool) -> pd.DataFrame:
    """The file's 20 columns, then `sex`, which personal status gives, and `credit`."""
    with (files(__package__) / "uci" / "german.data.gz").open("rb") as file:
        table = pd.read_csv(file, sep=" ", names=[*WORDS, "credit"], compression="gzip")
    female = table["personal-status"].isin(FEMALE)
    table.insert(len(WORDS), "sex", female.map({True: "female", False: "male"}).astype("category"))
    table["credit"] = table["credit"].map({1: "good", 2: "bad"}).astype("category")
    for name, words in WORDS.items():
        if words:
            table[name] = (table[name] if codes else table[name].map(words)).astype("category")
    return table
