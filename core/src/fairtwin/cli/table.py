"""The final table."""

from rich import box
from rich.table import Table

from fairtwin.cli.console import console, printable
from fairtwin.grid.results import Results

SHOWN = {"accuracy": "accuracy", "recall": "recall", "tpr_gap": "TPR gap", "fpr_gap": "FPR gap", "eo_gap": "EO gap"}


def show_results(results: Results) -> None:
    out = console()
    summary = results.summary()
    shown = [name for name in SHOWN if name in summary]
    for (dataset, classifier), block in summary.groupby(["dataset", "classifier"], sort=False):
        table = Table("method", *(SHOWN[n] for n in shown), title=printable(f"{dataset}, {classifier}"), box=box.SIMPLE)
        for (_, _, method), row in block.iterrows():
            table.add_row(printable(method), *(f"{100 * row[name]:.1f}" for name in shown))
        out.print(table)
    unfinished = results.cells[results.cells["status"] != "ok"]
    for row in unfinished.drop_duplicates(["method", "classifier", "reason"]).itertuples():
        out.print(printable(f"{row.method} with {row.classifier} {row.status}: {row.reason}"))
