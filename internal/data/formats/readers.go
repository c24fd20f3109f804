package formats

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/simtbox/simtbox/internal/data/textfile"
)

// Reader gives the array in a file.
type Reader func(file []byte, want Want) (*Array, error)

// Readable names the endings that ReaderOf knows, for messages.
const Readable = ".npy, .npz, .csv, .tsv, .txt, .json, .dat or .bin"

var readers = map[string]Reader{
	"npy": readNPY, "npz": readNPZ, "csv": readCSV, "tsv": readCSV, "txt": readCSV, "json": readJSON, "dat": readDat, "bin": readBin,
}

// ReaderOf chooses by a file's ending, with or without the point. Any bytes
// can pass for raw elements, so an unknown ending has no reader.
func ReaderOf(ending string) (Reader, bool) {
	read, ok := readers[strings.ToLower(strings.TrimPrefix(ending, "."))]
	return read, ok
}

// readDat serves both customs: numpy.savetxt and ndarray.tofile write files of this name.
func readDat(file []byte, want Want) (*Array, error) {
	isControl := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	read, remark := readBin, "as raw elements"
	// Raw elements seldom lack a control code. Those that do are then refused as a table, and not misread.
	text := textfile.Decode(file)
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	if !strings.ContainsFunc(text, isControl) && (isASCII || strings.ContainsAny(text, "0123456789")) {
		read, remark = readCSV, "as a table"
	}
	array, err := read(file, want)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w; the endings .csv and .bin say which it is", remark, err)
	}
	array.Remark = strings.TrimSuffix("read "+remark+"; "+array.Remark, "; ")
	return array, nil
}

// readNPZ reads an archive of one array.
func readNPZ(file []byte, want Want) (*Array, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, errors.New("it is not an archive, as numpy.savez writes")
	}
	if len(archive.File) != 1 {
		var names []string
		for _, member := range archive.File {
			names = append(names, strings.TrimSuffix(member.Name, ".npy"))
		}
		slices.Sort(names)
		return nil, fmt.Errorf("it holds %d arrays, %s; save the one that you mean with numpy.save",
			len(names), textfile.Quote(strings.Join(names, ", ")))
	}
	// The elements may be eight times as wide as the parameter's. zip holds a member to its stated size.
	const widest, headerRoom = 8, 1 << 16
	if archive.File[0].UncompressedSize64/widest > want.Room+headerRoom {
		return nil, ErrTooLarge
	}
	var content []byte
	member, err := archive.File[0].Open()
	if err == nil {
		content, err = io.ReadAll(member)
	}
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged: %w", err)
	}
	return readNPY(content, want)
}
