package bridge

import (
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

// request has one of the members from Build on.
type request struct {
	// Free lists buffers that the client has dropped.
	Free []int `json:"free"`
	// Module is the digest of the one that Find and Launch are about. After the
	// error "module", the client asks again with its Image of so many bytes as the last payload.
	Module string `json:"module"`
	Image  uint64 `json:"image"`

	Build *buildRequest `json:"build"`
	// Load has a kernel module as its payload.
	Load *struct {
		Dir  string `json:"dir"`
		Size uint64 `json:"size"`
	} `json:"load"`
	// Find names a kernel, or an instance of a template, which may take another module.
	Find *string `json:"find"`
	// Launch has its storages as payloads.
	Launch  *launchRequest      `json:"launch"`
	Compare []profile.Candidate `json:"compare"`
	// Allocate is the size of a new buffer. Write has a buffer's bytes as its payload, and the reply to Read does.
	Allocate *uint64 `json:"allocate"`
	Write    *int    `json:"write"`
	Read     *int    `json:"read"`
}

type reply struct {
	// Error is empty, or one of the kinds of refusal.
	Error refusalKind `json:"error,omitempty"`
	// Text is what the terminal would show.
	Text     string         `json:"text,omitempty"`
	Report   *report.Report `json:"report,omitempty"`
	Warnings []warning      `json:"warnings,omitempty"`
	// Result is that of a replay or a comparison.
	Result any `json:"result,omitempty"`

	// Module comes with its image, of Size bytes, as the payload.
	Module  string   `json:"module,omitempty"`
	Size    int      `json:"size,omitempty"`
	Kernels []kernel `json:"kernels,omitempty"`
	Buffer  int      `json:"buffer,omitempty"`
	// Changed lists the storages that are the payloads.
	Changed []int `json:"changed,omitempty"`

	payloads [][]byte
}

type warning struct {
	Finding *report.Finding `json:"finding"`
	Text    string          `json:"text"`
}

type kernel struct {
	Name      string `json:"name"`
	Export    string `json:"export"`
	Prototype string `json:"prototype"`
	Hybrid    bool   `json:"hybrid"`
}

// refusalKind chooses the exception that Python raises.
type refusalKind string

const (
	wrongArgument   refusalKind = "argument"
	unknownKernel   refusalKind = "kernel"
	unknownModule   refusalKind = "module"
	rejectedSource  refusalKind = "compile"
	noMemory        refusalKind = "memory"
	internalFailure refusalKind = "failure"
)
