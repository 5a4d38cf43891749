"""Resource types, names, schedules and the rule that turns task states into actions. No I/O."""

__version__ = "0.1.0"
