package cache

import (
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// sealName is the file in a part that has the checksum of all the others.
const sealName = ".checksum"

func seal(part, key string) error {
	sum, err := checksum(part, key)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(part, sealName), []byte(sum), 0o644)
}

func isSealed(part, key string) bool {
	sum, err := checksum(part, key)
	if err != nil {
		return false
	}
	sealed, err := os.ReadFile(filepath.Join(part, sealName))
	return err == nil && string(sealed) == sum
}

// checksum covers the names, kinds and contents of a part's files. It guards
// against accidents, and a CRC does that as fast as the files can be read.
func checksum(part, key string) (string, error) {
	const executable = 0o100
	sum, buffer := crc32.NewIEEE(), make([]byte, 64<<10)
	fmt.Fprintln(sum, key)
	err := filepath.Walk(part, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() || info.Mode().IsRegular() && path == filepath.Join(part, sealName) {
			return err
		}
		fmt.Fprintf(sum, "%q %o %d\n", path[len(part):], info.Mode()&(fs.ModeType|executable), info.Size())
		if !info.Mode().IsRegular() {
			target, err := os.Readlink(path)
			fmt.Fprintln(sum, target)
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.CopyBuffer(sum, io.LimitReader(file, info.Size()), buffer)
		return err
	})
	return fmt.Sprintf("%08x\n", sum.Sum32()), err
}
