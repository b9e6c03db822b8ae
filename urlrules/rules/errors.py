"""What the rule engine raises."""

from urlrules.errors import InputError


class RuleError(InputError):
    """A rule, a list or a rules file cannot be used."""


class PatternError(Exception):
    """What is wrong with a pattern. Becomes a `RuleError` where the rule's origin is known."""
