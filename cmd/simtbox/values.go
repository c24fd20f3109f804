package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/machine"
)

// parsed is a flag whose text a function checks and stores.
type parsed struct {
	// placeholder stands for the value in --help.
	placeholder string
	set         func(text string) error
}

func (p parsed) Type() string          { return p.placeholder }
func (p parsed) Set(text string) error { return p.set(text) }
func (parsed) String() string          { return "" }

func into[T any](target *T, placeholder string, parse func(string) (T, error)) parsed {
	return parsed{placeholder, func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}
}

func asText(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

// each is into for a flag that can be repeated.
func each[T any](target *[]T, placeholder string, parse func(string) (T, error)) parsed {
	return parsed{placeholder, func(text string) error {
		value, err := parse(text)
		*target = append(*target, value)
		return err
	}}
}

func appendTo(target *[]string, placeholder string) parsed { return each(target, placeholder, asText) }

// between parses decimal numbers within two bounds.
func between[T int | uint32 | uint64](lowest, highest T) func(string) (T, error) {
	return func(text string) (T, error) {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
		if err != nil || n < uint64(lowest) || n > uint64(highest) {
			return 0, fmt.Errorf("want a whole number from %d to %d", lowest, highest)
		}
		return T(n), nil
	}
}

var parseCount = between[uint64](0, math.MaxUint64)

func parseSeed(text string) (*uint64, error) {
	seed, err := parseCount(text)
	return &seed, err
}

// parseDuration takes a bare number as seconds, as timeout(1) does.
func parseDuration(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("want a time such as 500ms, 10s or 2m")
	}
	return duration, nil
}

// dimensions parses X[,Y[,Z]], and fills the axes that are left out.
func dimensions(fill uint32) func(string) (machine.Dim3, error) {
	return func(text string) (machine.Dim3, error) {
		axes := machine.Dim3{fill, fill, fill}
		for i, field := range strings.Split(text, ",") {
			n, err := between[uint32](0, math.MaxUint32)(field)
			if err != nil || i >= len(axes) {
				return axes, errors.New("want one to three whole numbers of 32 bits, such as 256 or 16,16")
			}
			axes[i] = n
		}
		return axes, nil
	}
}

// addChoice adds a flag that takes one of a few words, which the shell completes.
func addChoice[T ~string](command *cobra.Command, target *T, name, usage string, words ...string) {
	command.Flags().Var(into(target, strings.Join(words, "|"), func(text string) (T, error) {
		if !slices.Contains(words, text) {
			return "", fmt.Errorf("want one of %s", strings.Join(words, ", "))
		}
		return T(text), nil
	}), name, usage)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
