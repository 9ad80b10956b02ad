from corrigo.cli import main

main(prog_name="corrigo")
