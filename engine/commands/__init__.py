"""The subcommands of `engine`. Each is imported only when it is called."""
