# The studio look.
