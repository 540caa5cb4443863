from laconic.cli import main

main(prog_name="laconic")
