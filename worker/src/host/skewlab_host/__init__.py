"""The parts of host.py. A method's child processes import them too, so importing does nothing."""
