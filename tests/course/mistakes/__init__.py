"""For each lesson, MISTAKES maps an exercise to its likely mistakes.

A mistake is (text in the folded solution, its incorrect replacement, expected text in the feedback).
"""
