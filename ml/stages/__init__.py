"""The learned stages. Each is a function of its arguments alone, and gives tables.

Each has a module of its own, because its cached result lasts as long as all that it imports does.
"""
