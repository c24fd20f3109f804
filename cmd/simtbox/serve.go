package main

import (
	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/service"
)

func serviceCommands() []*cobra.Command {
	commands := []*cobra.Command{service.ServeCommand(), service.WorkerCommand()}
	for _, command := range commands {
		command.GroupID = serviceGroup
	}
	return commands
}
