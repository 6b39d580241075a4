"""The commands of `deploy/stack`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from deploy.control import certificates, rollout, rotation
from deploy.control.compose import compose, compose_program, containers, invocation, remove
from deploy.control.images import build_image, get_images
from deploy.control.options import StackOptions, archive_variables, read_options, service_settings
from deploy.control.paths import MOUNT, inside_container
from deploy.control.programs import ROOT, run, tell
from deploy.control.state import State, folder_of, locked
from tablestream.errors import PlainError

_CALLERS_FOLDER = Path.cwd()
_OPEN_FILES = 65536
_PASS_ON: dict[str, Any] = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False},
    "add_help_option": False,
}

app = typer.Typer(
    help="Run and look after the Compose stack. Its options are the STACK_ variables in docs/settings.md.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


class Secret(StrEnum):
    SIGNING_KEY = "signing-key"
    REDIS_PASSWORDS = "redis-passwords"
    CERTIFICATE = "certificate"


@app.command()
def up(
    stores_only: Annotated[bool, typer.Option("--stores-only", help="Only Redis, as for a restore.")] = False,
) -> None:
    """Start the stack, or bring a running one up to date with the code and the settings."""
    options = read_options()
    certificates.check_own_certificate(options)
    compose_program()
    with locked(options.name):
        state = State.read(options.name) or _first_state(options)
        if options.cluster not in (None, state.cluster):
            raise PlainError(
                f"The stack {state.name} keeps its log on {'a cluster' if state.cluster else 'one Redis'}. "
                "To change that, restore a backup into a stack with another STACK_NAME."
            )
        state.settings = service_settings(cluster=state.cluster)
        state.replicas, state.variables = options.replicas, archive_variables() | _variables(options, state)
        certificates.install_certificate(state, options)
        state.save()
        services = rollout.replicated_services(state)
        if unknown := sorted(options.replicas.keys() - services):
            raise PlainError(f"STACK_REPLICAS names {unknown[0]}, which isn't one of {', '.join(services)}.")
        tell("Starting Redis.")
        rollout.start_stores(state)
        if stores_only:
            return
        rollout.start_proxy(state)
        rollout.roll(state)
    host = "localhost" if options.host.is_unspecified else _host(options)
    print(f"Tablestream is up: https://{host}:{options.port} for browsers, tls://{host}:{options.port} for gRPC.")
    if state.self_signed_for:
        print(f"Its certificate is self-signed. Have clients trust {certificates.public_certificate(state)}")


@app.command()
def down(
    delete_data: Annotated[bool, typer.Option("--delete-data", help="Every match and account too.")] = False,
) -> None:
    """Stop the stack and remove its containers. Its data and secrets stay."""
    with _changing() as state:
        # Redis goes last, so that the services can finish what they have begun.
        remove(containers(state, rollout.replicated_services(state)))
        compose(state, "down", "--remove-orphans", *(["--volumes"] if delete_data else []), doing="stop the stack")
        if delete_data:
            (state.folder / "state.json").unlink()


@app.command()
def restart() -> None:
    """Replace every service and worker, with no interruption."""
    with _changing(running=True) as state:
        state.restarts += 1
        state.save()
        rollout.roll(state)


@app.command()
def rotate(secret: Secret) -> None:
    """Replace a generated secret, with no interruption."""
    with _changing(running=True) as state:
        if secret is Secret.SIGNING_KEY:
            rotation.rotate_signing_key(state)
            print("Tokens of earlier keys still work. Once they have expired, run: deploy/stack drop-previous-keys")
        elif secret is Secret.REDIS_PASSWORDS:
            rotation.rotate_redis_passwords(state)
        elif state.self_signed_for:
            certificates.sign_afresh(state)
            print(f"Have clients trust the new {certificates.public_certificate(state)}")
        else:
            raise PlainError("The certificate is your own: replace its files, and run `make up`.")


@app.command()
def drop_previous_keys() -> None:
    """Refuse the tokens of all signing keys but the latest."""
    with _changing(running=True) as state:
        rotation.drop_previous_keys(state)


@app.command()
def image() -> None:
    """Build the image."""
    build_image(read_options())


@app.command(**_PASS_ON)
def admin(context: typer.Context) -> None:
    """Run `tablestream admin …` inside the stack. It sees the files in the current folder."""
    flags = ["--rm", "--no-deps", "-T", f"--user={os.getuid()}:{os.getgid()}", f"--volume={_CALLERS_FOLDER}:{MOUNT}"]
    _pass_on("run", *flags, f"--workdir={MOUNT}", "admin", *inside_container(context.args, Path(_CALLERS_FOLDER)))


@app.command("compose", **_PASS_ON)
def any_compose_command(context: typer.Context) -> None:
    """Run any Compose command on the stack, such as `ps` or `logs -f scoring`."""
    _pass_on(*context.args)


def _pass_on(*arguments: str) -> None:
    command, env = invocation(_existing_state(read_options().name), *arguments)
    raise typer.Exit(subprocess.run(command, env=env).returncode)


def _first_state(options: StackOptions) -> State:
    """Volumes that outlived their folder are taken over as they are laid out, with new secrets."""
    label = f"label=com.docker.compose.project={options.name}"
    volumes = run("docker", "volume", "ls", "--quiet", "--filter", label, doing="list the volumes").split()
    if run("docker", "ps", "--quiet", "--filter", label, doing="list the containers"):
        raise PlainError(f"A stack called {options.name} runs already, from another folder. Set another STACK_NAME.")
    return State(options.name, cluster=f"{options.name}_redis-1" in volumes if volumes else bool(options.cluster))


def _existing_state(name: str) -> State:
    if (state := State.read(name)) is None:
        raise PlainError(f"There is no stack in {folder_of(name)}; start one with `make up`.")
    return state


@contextmanager
def _changing(*, running: bool = False) -> Iterator[State]:
    name = read_options().name
    _existing_state(name)
    with locked(name):
        state = _existing_state(name)
        if running and not any(proxy.running for proxy in containers(state, ["proxy"])):
            raise PlainError(f"The stack {name} isn't running; start it with `make up`.")
        yield state


def _host(options: StackOptions) -> str:
    return f"[{options.host}]" if options.host.version == 6 else str(options.host)


def _variables(options: StackOptions, state: State) -> dict[str, str]:
    images = get_images(options, state.variables.get("STACK_REDIS_IMAGE"))
    # Each stream takes a file, and some engines allow 1024 unless asked. None gives more than its own hard limit.
    ask = ("docker", "run", "--rm", "--network=none", "--entrypoint=sh", images.nginx, "-c", "ulimit -Hn")
    most = run(*ask, doing="start a container").strip()
    return {
        "STACK_IMAGE": images.tablestream,
        "STACK_REDIS_IMAGE": images.redis,
        "STACK_NGINX_IMAGE": images.nginx,
        "STACK_OPEN_FILES": str(min(int(most), _OPEN_FILES) if most.isdecimal() else _OPEN_FILES),
        "STACK_HOST": _host(options),
        "STACK_PORT": str(options.port),
        "STACK_BOT_PROCESSES": str(options.bot_processes),
        "STACK_REDIS_MEMORY": options.redis_memory,
    }


def main() -> None:
    """Run in the folder that holds `.env` and `.stack`, wherever the command was given."""
    try:
        os.chdir(os.environ.get("STACK_FOLDER") or ROOT)
        app(prog_name="deploy/stack")
    except (PlainError, OSError) as error:
        sys.exit(str(error))


main()
