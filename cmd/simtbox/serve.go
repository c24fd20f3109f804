package main

import (
	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/serve"
)

func serviceCommands() []*cobra.Command {
	commands := []*cobra.Command{serve.ServeCommand(), serve.WorkerCommand()}
	for _, command := range commands {
		command.GroupID = serviceGroup
	}
	return commands
}
