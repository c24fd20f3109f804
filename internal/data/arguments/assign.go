package arguments

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// ParseAssignments orders a command line's NAME=VALUE and NAME.FIELD=VALUE as the kernel's parameters.
func ParseAssignments(description *hostabi.Description, kernel *hostabi.Kernel, assignments []string) ([]Argument, error) {
	prototype := Prototype(description, kernel)
	args := make([]Argument, len(kernel.Params))
	for _, assignment := range assignments {
		path, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return nil, fmt.Errorf("%s is not NAME=VALUE; the kernel is %s", textfile.Quote(assignment), prototype)
		}
		names := strings.Split(path, ".")
		index, ok := FindParam(kernel, names[0])
		if !ok {
			return nil, fmt.Errorf("there is no parameter %s in %s", textfile.Quote(names[0]), prototype)
		}
		value, err := ParseValue(text)
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", path, err)
		}
		if args[index], ok = assign(args[index], names[1:], value); !ok {
			return nil, fmt.Errorf("parameter %s is given twice", path)
		}
	}
	var missing []string
	for i, param := range kernel.Params {
		if args[i] == nil && param.Pass == hostabi.PassNothing {
			args[i] = Struct{}
		} else if args[i] == nil {
			missing = append(missing, param.Name)
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("no value is given for %s in %s", strings.Join(missing, ", "), prototype)
	}
	return args, nil
}

// ParseExpectation reads a command line's NAME=VALUE.
func ParseExpectation(text string) (Expectation, error) {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return Expectation{}, errors.New("want a buffer's name and a file, such as z=golden.npy")
	}
	wanted, err := ParseValue(value)
	return Expectation{name, wanted}, err
}

// assign puts a value at a path of fields within an argument, unless one is there.
func assign(whole Argument, path []string, value Argument) (Argument, bool) {
	if len(path) == 0 {
		return value, whole == nil
	}
	if whole == nil {
		whole = Struct{}
	}
	fields, ok := whole.(Struct)
	if ok {
		fields[path[0]], ok = assign(fields[path[0]], path[1:], value)
	}
	return fields, ok
}

// FindParam takes a parameter's name, or its position from 0.
func FindParam(kernel *hostabi.Kernel, name string) (index int, ok bool) {
	if index = slices.IndexFunc(kernel.Params, func(p hostabi.Param) bool { return p.Name == name }); index >= 0 {
		return index, true
	}
	index, err := strconv.Atoi(name)
	return index, err == nil && index >= 0 && index < len(kernel.Params)
}

// Names lists the buffers among the arguments that ParseAssignments gave.
func Names(kernel *hostabi.Kernel, args []Argument) (names []string) {
	var visit func(name string, arg Argument)
	visit = func(name string, arg Argument) {
		switch arg := arg.(type) {
		case Source:
			names = append(names, name)
		case Struct:
			for _, field := range slices.Sorted(maps.Keys(arg)) {
				visit(name+"."+field, arg[field])
			}
		}
	}
	for i, arg := range args {
		visit(kernel.Params[i].Name, arg)
	}
	return names
}
