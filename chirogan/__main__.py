from chirogan.cli import main

main()
