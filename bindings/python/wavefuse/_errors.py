class Error(Exception):
    """Its message is what the command would print."""


class ConfigError(Error, ValueError):
    """A wrong config, file or argument."""


class RunError(Error, RuntimeError):
    """A failure while running, such as a missing device."""
