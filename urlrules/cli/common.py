"""The command line's options, made from the one definition, and its errors."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from urlrules.cli.piping import leave
from urlrules.errors import InputError
from urlrules.options.definition import OPTIONS, PURPOSES, Options

Decorator = Callable[[Any], Any]

#: What a shell reports for a program that Ctrl-C ended.
STOPPED = 130
#: A command with no more options than this lists them under one heading.
_SHORT_HELP = 15

state_option: Decorator = click.option(
    "--state", required=True, metavar="PLACE", help="The crawl's folder or redis:// URL."
)


class BadInput(click.ClickException):
    """Shown as a usage error."""

    exit_code = 2


class Command(click.Command):
    """A command whose ``--help`` groups the options by purpose."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {
            it: [] for it in ("Options", *PURPOSES.values())
        }
        is_long = len(self.params) > _SHORT_HELP
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                groups[(is_long and PURPOSES.get(param.name or "")) or "Options"].append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


class Commands(click.Group):
    """The subcommands, with the errors that they share turned into exit statuses."""

    command_class = Command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            leave()
        except KeyboardInterrupt:
            ctx.exit(STOPPED)
        except InputError as error:
            raise BadInput(str(error)) from None


def output_options(command: Any) -> Any:
    append = click.option("-o", "--output", "append", metavar="FILE", help="Append to this file.")
    overwrite = click.option(
        "-O", "--overwrite-output", "overwrite", metavar="FILE", help="Write this file anew."
    )
    return append(overwrite(command))


def options_for(names: Iterable[str], **defaults: str) -> Decorator:
    """``defaults`` are those to show where a command has its own."""

    def decorate(command: Any) -> Any:
        for name in reversed(list(names)):
            option, default = OPTIONS[name], defaults.get(name, getattr(Options, name))
            shown = f" Default: {default}." if default and not option.is_list else ""
            shown += " Repeatable." * option.is_list
            flag = f"--{name.replace('_', '-')}"
            if default is True:
                off = click.option(f"--no-{flag[2:]}", name, flag_value="false", hidden=True)
                command, shown = off(command), " Default: true."
            command = click.option(
                flag,
                help=option.help + shown,
                metavar=option.metavar,
                multiple=option.is_list,
                is_flag=option.metavar is None,
                default=None,
            )(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, list[Any]]:
    """The options that were typed, each with its values."""
    return {
        name: list(value) if isinstance(value, tuple) else [value]
        for name, value in options.items()
        if value not in (None, (), False)
    }
