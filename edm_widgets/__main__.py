from edm_widgets.cli import main

main()
