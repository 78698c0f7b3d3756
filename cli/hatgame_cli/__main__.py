import sys


def main() -> None:
    try:
        from hatgame_cli.app import run_app  # slow enough to be interrupted

        run_app()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
