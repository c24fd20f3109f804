package toolchain

import (
	"slices"
	"strings"
)

// standardOf gives the year in a pass's last -std, and the part of the flag before it.
func standardOf(pass []string) (family string, year int) {
	for _, word := range slices.Backward(pass) {
		if family, name, found := strings.Cut(word, "++"); found && strings.HasPrefix(word, "-std=") {
			years := map[string]int{"98": 1998, "03": 2003, "11": 2011, "0x": 2011, "14": 2014, "1y": 2014, "17": 2017, "1z": 2017}
			if year = years[name]; year == 0 {
				year = 2020 // or later
			}
			return family + "++", year
		}
	}
	return "", 0
}

// atLeast raises a pass's standard to one that our headers need, and goes on accepting what that has removed.
func atLeast(pass []string, name string) []string {
	family, year := standardOf(pass)
	if _, needed := standardOf([]string{"-std=c++" + name}); year == 0 || year >= needed {
		return pass
	}
	return append(slices.Clip(pass), family+name, "-Wno-register", "-Wno-dynamic-exception-spec")
}

// choosesLaterStandard rules the precompiled header out: with one for C++20, clang 19 crashes on delete.
func (d dialect) choosesLaterStandard() bool {
	_, host := standardOf(d.host)
	_, device := standardOf(d.device)
	return max(host, device) >= 2020
}
