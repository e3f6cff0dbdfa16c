MISTAKES = {
    "7.1": [
        ("-theta", "theta", "grow with distance"),
        (" / distances.mean()", "", "units"),
        ("distances.mean()", "distances.min()", "simplex"),
        ("distances.mean()", "distances.max()", "not the largest"),
        ("-theta * ", "-", "ignore theta"),
    ],
    "7.2": [("theta = 7", "theta = 1", "still beats"), ("theta = 7", "theta = 12", "Come back down")],
    "7.3": [
        ('"b"', '"a"', "not chaotic"),
        ('"b"', '"c"', "mechanism"),
        ('"b"', '"d"', "count the variables"),
    ],
}
