from hatgame_cli.app import main

main()
