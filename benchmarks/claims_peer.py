"""Runs a crowd-kit method on a table of claims: python claims_peer.py METHOD CLAIMS.csv VALUES.csv

Prints the wall and CPU seconds that reading, fitting and writing take together.
"""

import sys
import time

import pandas as pd
from crowdkit import aggregation


def clocks():
    return pd.Series([time.perf_counter(), time.process_time()])


if __name__ == "__main__":
    method, source, out = sys.argv[1:]
    began = clocks()
    claims = pd.read_csv(source, dtype=str).rename(columns={"source": "worker", "item": "task", "value": "label"})
    values = getattr(aggregation, method)().fit_predict(claims)
    values.rename_axis("item").rename("value").to_csv(out)
    print(*(clocks() - began))
