package bridge

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

const (
	keptModules = 64
	// sourceName is what findings call source that is given as text.
	sourceName = "source.asc"
)

type buildRequest struct {
	// Dir is the folder that names are relative to.
	Dir         string   `json:"dir"`
	Files       []string `json:"files"`
	Source      *string  `json:"source"`
	Defines     []string `json:"defines"`
	IncludeDirs []string `json:"include_dirs"`
}

// image is all that makes a module. The client keeps it, so that this process may forget it and another take it up.
type image struct {
	Dir    string
	Binary []byte
	// Request builds it again from the same text, and is nil for a module that was loaded.
	Request *toolchain.Request
}

type module struct {
	*image
	*ir.Module
}

func (m *module) sources() func(string) ([]byte, error) {
	if m.Request == nil {
		return toolchain.SourcesIn(m.Dir)
	}
	return (&toolchain.Program{Sources: m.Request.Unsaved}).Source
}

// modules has the latest by the digests of their images. The same source thus keeps its machine code from one build to the next.
type modules struct{ *lru.Cache[string, *module] }

func newModules() *modules {
	cache, _ := lru.New[string, *module](keptModules) // it fails only for no size
	return &modules{cache}
}

func (all *modules) get(digest string, encoded []byte) (*module, error) {
	if m, ok := all.Get(digest); ok {
		return m, nil
	} else if len(encoded) == 0 {
		return nil, refuse(unknownModule, "the module must be sent")
	}
	m := &module{}
	err := json.Unmarshal(encoded, &m.image)
	if err == nil && m.image != nil {
		m.Module, err = ir.Load(m.image.Binary)
	}
	if m.Module == nil {
		return nil, refuse(wrongArgument, "the module cannot be loaded: %v", err)
	}
	all.Add(digest, m)
	return m, nil
}

// offer gives the client a module.
func (s *server) offer(made *image) (*reply, error) {
	encoded, err := json.Marshal(made)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(encoded)
	answer := &reply{Module: hex.EncodeToString(sum[:16]), Size: len(encoded), payloads: [][]byte{encoded}}
	m, err := s.modules.get(answer.Module, encoded)
	if err != nil {
		return nil, err
	}
	for _, k := range m.Kernels {
		answer.Kernels = append(answer.Kernels, m.describe(k))
	}
	return answer, nil
}

func (m *module) describe(k *ir.Kernel) kernel {
	return kernel{k.Name, k.Export, arguments.Prototype(m.Description, &k.Kernel), k.Hybrid}
}

func (s *server) build(ctx context.Context, r *buildRequest) (*reply, error) {
	request := toolchain.Request{Sources: r.Files, Defines: r.Defines, IncludeDirs: r.IncludeDirs}
	if r.Source != nil {
		request.Sources, request.Unsaved = []string{sourceName}, map[string]string{sourceName: *r.Source}
	}
	return s.compile(ctx, r.Dir, request)
}

func (s *server) compile(ctx context.Context, dir string, request toolchain.Request) (*reply, error) {
	program, err := compileIn(ctx, dir, request)
	if err != nil {
		return nil, err
	}
	outcome := session.Compiled(program)
	if program.Failed() {
		return &reply{Error: rejectedSource, Report: outcome, Text: s.style.Outcome(outcome, session.ModeRun, false)}, nil
	}
	request.Unsaved = program.Sources
	answer, err := s.offer(&image{dir, program.Kernels, &request})
	if err == nil {
		answer.Warnings = s.warningsOf(outcome)
	}
	return answer, err
}

func compileIn(ctx context.Context, dir string, request toolchain.Request) (program *toolchain.Program, err error) {
	compiling.Lock()
	defer compiling.Unlock()
	if err := os.Chdir(dir); err != nil {
		return nil, fmt.Errorf("the folder of the build is gone: %w", err)
	}
	// The folder must be free to be removed or unmounted.
	defer func() { err = errors.Join(err, os.Chdir("/")) }()
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		return nil, err
	}
	return tools.Compile(ctx, request)
}

// find instantiates a template from the text that the module was built from, whatever its files hold by now.
func (s *server) find(ctx context.Context, m *module, name string) (*reply, error) {
	answer := &reply{}
	found, err := session.FindKernel(m.Module, name)
	if err != nil && m.Request != nil && strings.Contains(name, "<") {
		request := *m.Request
		request.Instantiate = []string{name}
		dir := m.Dir
		if _, err := os.Stat(dir); err != nil { // the request has all the text
			dir = "/"
		}
		if answer, err = s.compile(ctx, dir, request); err != nil || answer.Error != "" {
			return answer, err
		}
		if m, err = s.modules.get(answer.Module, answer.payloads[0]); err != nil {
			return nil, err
		}
		found, err = session.FindKernel(m.Module, name)
	}
	if err != nil {
		return nil, refuse(unknownKernel, "%s", s.replyTo(err).Text)
	}
	answer.Kernels = []kernel{m.describe(found)}
	return answer, nil
}
