package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

// options are a launch's keywords, as the user wrote them.
type options struct {
	Mode  string  `json:"mode"`
	Seed  *uint64 `json:"seed"`
	Seeds *int    `json:"seeds"`
	// Timeout is in seconds.
	Timeout   *float64          `json:"timeout"`
	Cores     *int              `json:"cores"`
	MaxBlocks uint64            `json:"max_blocks"`
	Budgets   map[string]uint64 `json:"budgets"`
	Rtol      *float64          `json:"rtol"`
	Atol      *float64          `json:"atol"`
}

const maxTimeout = 1e9

func parseOptions(text json.RawMessage) (o options, err error) {
	if text == nil {
		return o, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&o)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return o, refuse(wrongArgument, "%s= cannot be this %s", wrong.Field, wrong.Value)
	}
	switch {
	case err != nil:
		return o, refuse(wrongArgument, "a launch has no option %s", strings.TrimPrefix(err.Error(), "json: unknown field "))
	case o.Seeds != nil && (*o.Seeds < 2 || *o.Seeds > session.MaxSeeds):
		return o, refuse(wrongArgument, "seeds= must be from 2 to %d", session.MaxSeeds)
	case o.Cores != nil && (*o.Cores < 1 || *o.Cores > session.MaxCores):
		return o, refuse(wrongArgument, "cores= must be from 1 to %d", session.MaxCores)
	case o.Timeout != nil && (*o.Timeout <= 0 || *o.Timeout > maxTimeout):
		return o, refuse(wrongArgument, "timeout= must be a number of seconds above 0, or None")
	}
	return o, nil
}

func (o options) session() (converted session.Options, err error) {
	if converted.Mode, err = session.ParseMode(o.Mode); err != nil {
		return converted, refuse(wrongArgument, "mode= or SIMTBOX_MODE: %v", err)
	}
	converted.Seed, converted.MaxBlocks, converted.Cores = o.Seed, o.MaxBlocks, *cmp.Or(o.Cores, new(int))
	if o.Timeout != nil {
		converted.Timeout = max(time.Duration(*o.Timeout*float64(time.Second)), 1)
	}
	if len(o.Budgets) > 0 && converted.Mode != session.ModeProfile {
		return converted, refuse(wrongArgument, `budgets= needs mode="profile"`)
	}
	for _, counter := range slices.Sorted(maps.Keys(o.Budgets)) {
		budget, err := profile.ParseBudget(fmt.Sprintf("%s=%d", counter, o.Budgets[counter]))
		if err != nil {
			return converted, refuse(wrongArgument, "budgets=: %v", err)
		}
		converted.Budgets = append(converted.Budgets, budget)
	}
	return converted, nil
}
