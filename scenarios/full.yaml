name: full
summary: Every fault in the catalogue.
faults: all
cases: 10
