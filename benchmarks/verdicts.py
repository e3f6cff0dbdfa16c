"""Measure the tests' false positive rates and power: python -m benchmarks.verdicts [table number ...]

Prints the tables of simulated families in docs/validation.md. The tests run with default settings.
"""

import sys

from devtools.calibration import NULL_LENGTHS, POWER_LENGTHS, TABLES

from .timing import print_header, print_row


def print_calibration_table(table):
    lengths = POWER_LENGTHS if table.is_claim_true else NULL_LENGTHS
    print_header(table.title, *lengths, "inconclusive at 300")
    for family_name in table.families:
        cells = []
        for length in lengths:
            counts = table.measure_family(family_name, length)
            cells.append(f"{counts['supported'] / counts.total():.1%}".replace(".0", ""))
        print_row(family_name, *cells, counts["inconclusive"] / counts.total())


if __name__ == "__main__":
    for table in [TABLES[int(number) - 1] for number in sys.argv[1:]] or TABLES:
        print_calibration_table(table)
