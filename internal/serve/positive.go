package serve

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

// positive is a flag that refuses zero, which could be taken for "no limit".
func positive[T int | time.Duration](value *T) pflag.Value { return positiveFlag[T]{value} }

type positiveFlag[T int | time.Duration] struct{ value *T }

func (f positiveFlag[T]) String() string { return fmt.Sprint(*f.value) }

func (f positiveFlag[T]) Type() string {
	if _, isTime := any(f.value).(*time.Duration); isTime {
		return "duration"
	}
	return "int"
}

func (f positiveFlag[T]) Set(text string) error {
	if _, isTime := any(f.value).(*time.Duration); isTime {
		duration, err := time.ParseDuration(text)
		if *f.value = T(duration); err != nil || duration <= 0 {
			return errors.New("want a time above zero, such as 10s")
		}
		return nil
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if *f.value = T(number); err != nil || number <= 0 {
		return errors.New("want a whole number above zero")
	}
	return nil
}
