package e2etest

import "regexp"

var (
	markdownCode = regexp.MustCompile("(?ms)^```.*?^```|`[^`]*`")
	relativeLink = regexp.MustCompile(`\]\(([^):]+)\)`)
)

// RelativeLinks gives the targets of a Markdown page's links and images that have no scheme.
func RelativeLinks(page string) (targets []string) {
	for _, match := range relativeLink.FindAllStringSubmatch(markdownCode.ReplaceAllString(page, ""), -1) {
		targets = append(targets, match[1])
	}
	return targets
}
