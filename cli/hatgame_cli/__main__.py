import gc
import sys


def main() -> None:
    gc.set_threshold(20_000)  # the default collects many times over while modules load
    try:
        from hatgame_cli.app import run_app  # slow enough to be interrupted

        run_app()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
