package source

// joinChevrons closes the gaps that formatters put into <<< and >>>.
func (f *File) joinChevrons() {
	ts := f.tokens
	for i := range ts {
		if !ts.are(i, "<", "<", "<") || ts[i-1].text == "operator" {
			continue
		}
		for k := i + 3; ts.at(k).kind != boundary && ts[k].text != ";" && k-i < maxLookahead; k = max(k, ts[k].partner) + 1 {
			if ts.are(k, ">", ">", ">", "(") {
				f.join(ts[i : i+3])
				f.join(ts[k : k+3])
				break
			}
		}
	}
}

// join moves three one-character tokens to the place of the first.
func (f *File) join(three tokens) {
	if three[2].start != three[0].start+2 {
		f.replace(three[0], three[0].text+three[1].text+three[2].text)
		f.replace(three[1], "")
		f.replace(three[2], "")
	}
}
