package wasmrt

func (s *Stream) suitsWorker() bool { return s.ready() && !s.needsHost() }

// startWorker has a goroutine run the stream's tasks for as long as they can run.
func (s *Stream) startWorker() {
	if s.claimed || !s.suitsWorker() {
		return
	}
	s.claimed = true
	select {
	case s.device.idleWorkers <- s:
	default:
		go s.device.worker(s)
	}
}

func (d *Device) startWorkers() {
	for _, s := range d.busy {
		s.startWorker()
	}
}

// worker stays until the device is closed, since growing a new goroutine's
// stack would be a quarter of a small launch's cost.
func (d *Device) worker(s *Stream) {
	for ; s != nil; s = <-d.idleWorkers {
		d.mu.Lock()
		for s.suitsWorker() {
			s.turn()
		}
		s.claimed = false
		d.mu.Unlock()
	}
}
