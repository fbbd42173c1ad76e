from leaguecast.cli.app import main

main()
