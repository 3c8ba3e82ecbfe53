from limner_plugin.cli import main

main()
