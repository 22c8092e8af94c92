def is_current(*a): return True
def page(*a): return ""
