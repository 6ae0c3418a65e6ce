"""The errors that a user can mend. The command line prints each as one line."""


class ChiroganError(Exception):
    """Base of every error whose message is meant for the user."""


class SourceError(ChiroganError):
    """A font or a folder of glyphs cannot be read, or lacks what was asked of it."""


class ModelError(ChiroganError):
    """A model file cannot be opened, or lacks the style that was asked for."""


class ConfigError(ChiroganError):
    """A setting is unknown, of the wrong type or out of range."""


class RunError(ChiroganError):
    """A training run cannot start or go on."""
