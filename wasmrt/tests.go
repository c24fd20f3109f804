package wasmrt

// SetTest names the test case that the host is running, or none. Work keeps
// the name under which it was queued, however late it runs.
func (d *Device) SetTest(name string) { d.test.Store(name) }

// Test gives the name that SetTest was last given.
func (d *Device) Test() string {
	name, _ := d.test.Load().(string)
	return name
}
