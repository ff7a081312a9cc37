from benchbk.cli import main

main()
