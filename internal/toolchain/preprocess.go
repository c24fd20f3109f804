package toolchain

import (
	"context"
	"os"
)

// deviceSection starts the device's view in preprocessed text.
const deviceSection = "\n#pragma simtbox device\n"

// Preprocess gives the request's one source as the host reads it, and then as the device does if it has
// device code. A cache of objects that hashes the text must see both. The flags are clang's, such as -P or -dM.
func (t *Toolchain) Preprocess(ctx context.Context, request Request, options Options, flags []string) (*Object, error) {
	return t.compileOne(ctx, request, options, func(ctx context.Context, b *build) ([]byte, error) {
		b.unasked = noHeaders
		host, device := b.hostPass(), b.devicePass()
		passes := []pass{host}
		if !host.plain && b.hasDeviceCode(b.sources[0]) {
			passes = append(passes, device)
		}
		var text []byte
		for i, p := range passes {
			p.args, p.extension = append([]string{"-E"}, flags...), ".ii"
			if i > 0 {
				p.args, text = append(p.args, "-w"), append(text, deviceSection...)
			}
			if err := b.compileAll(ctx, p, b.allSources()); err != nil {
				return nil, err
			}
			view, err := os.ReadFile(b.unit(0, p.extension))
			if err != nil {
				return nil, err
			}
			text = append(text, view...)
		}
		return text, nil
	})
}
