"""What a run gives to pandas and to a notebook. It is imported only then, because pandas is slow to load."""

import html
from typing import Any

import pandas as pd


def records(all_series: list[dict[str, Any]]) -> pd.DataFrame:
    columns = {each["name"]: pd.Series(each["samples"], index=each["times"], dtype=float) for each in all_series}
    frame = pd.DataFrame(columns).sort_index()
    return frame.rename_axis("time").reset_index(allow_duplicates=True)


def logs(tables: dict[str, list[dict[str, Any]]]) -> dict[str, pd.DataFrame]:
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def inline_frame(page: str) -> str:
    """Puts the page in a frame of its own, so that it and the notebook cannot touch each other."""
    style = "width: 100%; height: 640px; border: 1px solid #ccc"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
