package bridge

import (
	"errors"

	"github.com/simtbox/simtbox/internal/data/arguments"
)

// argument has one member, or none for the null pointer.
type argument struct {
	Number *string             `json:"number"`
	List   []argument          `json:"list"`
	Fields map[string]argument `json:"fields"`
	View   *view               `json:"view"`
}

// view lies in a Buffer, or else in one of the launch's storages.
type view struct {
	arguments.View
	Index  int `json:"storage"`
	Buffer int `json:"buffer"`
}

// convert also lists the views, which do not have their storages yet.
func (a argument) convert(views *[]*view) arguments.Argument {
	switch {
	case a.Number != nil:
		return arguments.Number(*a.Number)
	case a.View != nil:
		*views = append(*views, a.View)
		return a.View.Source()
	case a.List != nil:
		return convertList(a.List, views)
	case a.Fields != nil:
		fields := arguments.Struct{}
		for name, field := range a.Fields {
			fields[name] = field.convert(views)
		}
		return fields
	}
	return arguments.Null{}
}

func convertList(items []argument, views *[]*view) arguments.List {
	list := make(arguments.List, len(items))
	for i, item := range items {
		list[i] = item.convert(views)
	}
	return list
}

// attach gives views their storages until done is called.
func (s *server) attach(views []*view, sent *staged) (done func(), err error) {
	var ids []int
	for _, v := range views {
		if v.Buffer != 0 {
			ids = append(ids, v.Buffer)
		} else if v.Index < 0 || v.Index >= len(sent.storages) {
			return nil, errors.New("there is no such storage")
		}
	}
	held, done, err := s.buffers.hold(ids...)
	for _, v := range views {
		if v.Storage = held[v.Buffer]; v.Buffer == 0 {
			v.Storage = sent.storages[v.Index]
		}
	}
	return done, err
}
