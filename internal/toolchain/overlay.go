package toolchain

import "path/filepath"

// overlay is a file system of clang's own, laid over the disk or in place of it.
type overlay struct {
	Version int `json:"version"`
	// Mode is fallthrough or redirect-only.
	Mode          string         `json:"redirecting-with"`
	ExternalNames bool           `json:"use-external-names"`
	Roots         []overlayEntry `json:"roots"`
}

type overlayEntry struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	Contents string `json:"external-contents"`
}

func newOverlay(ownFiles string) *overlay {
	o := &overlay{Mode: "fallthrough"}
	o.addFolder(ownHeaders, filepath.Join(ownFiles, "include"))
	return o
}

func (o *overlay) addFolder(name, contents string) {
	o.Roots = append(o.Roots, overlayEntry{"directory-remap", name, contents})
}

func (o *overlay) addFile(name, contents string) {
	o.Roots = append(o.Roots, overlayEntry{"file", name, contents})
}

// contents lists the files and folders of the disk that the overlay shows.
func (o *overlay) contents() (paths []string) {
	for _, entry := range o.Roots {
		paths = append(paths, entry.Contents)
	}
	return paths
}

// save gives the arguments that make clang use the overlay.
func (o *overlay) save(name string) ([]string, error) {
	return []string{"-ivfsoverlay", name}, writeJSON(name, o)
}
