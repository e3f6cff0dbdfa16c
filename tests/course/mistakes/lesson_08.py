MISTAKES = {
    "8.1": [
        ("cause.std() / target.std()", "target.std() / cause.std()", "upside down"),
        (" / target.std()", "", "target's own units"),
        (" * cause.std()", "", "one unit of the cause"),
        (".std()", ".var()", "not variances"),
    ],
    "8.2": [("ridge = 0.1", "ridge = 0.001", "more ridge"), ("ridge = 0.1", "ridge = 1", "less ridge")],
    "8.3": [('"c"', '"a"', "looked like a helper"), ('"c"', '"b"', "towards zero")],
}
