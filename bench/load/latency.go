package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"
)

const (
	idleLaunches = 200
	idlePause    = 30 * time.Millisecond

	largeLaunches = 20
	// largePause lets the server store one result before the next launch comes.
	largePause = 300 * time.Millisecond
	largeSize  = 32 << 20
	binaryType = "application/x-simtbox-buffers"
)

// timeEach calls launch one at a time.
func timeEach(count int, pause time.Duration, launch func() error) (times []time.Duration, err error) {
	for i := 0; i < count && err == nil; i++ {
		time.Sleep(pause)
		start := time.Now()
		err = launch()
		times = append(times, time.Since(start))
	}
	return times, err
}

func measureIdle(s *server) error {
	for _, way := range []struct {
		name    string
		request []byte
	}{{"module", s.request}, {"source", s.sourceRequest}} {
		times, err := timeEach(idleLaunches, idlePause, func() error { return s.launchSmall(way.request, "") })
		if err != nil {
			return err
		}
		show("idle", "%s, one at a time from %s", summary(times), way.name)
	}
	return nil
}

// measureLarge sends all the buffers as binary, and gets all back.
func measureLarge(s *server) error {
	const size, count = largeSize / 2, largeSize / 2 / 4
	head := encode(object{
		"module": s.module, "kernel": "accumulate", "grid": count / 1024, "block": 1024,
		"args": []any{object{"offset": 0, "bytes": size}, object{"offset": size, "bytes": size}},
	})
	ramp := func(step int) (data []byte) {
		for i := range count {
			data = binary.LittleEndian.AppendUint32(data, uint32(step*i))
		}
		return data
	}
	request := append(append(append(head, 0), ramp(1)...), ramp(2)...)
	want := append(ramp(3), ramp(2)...)
	var answer bytes.Buffer
	launch := func() error {
		answer.Reset()
		if err := s.exchange("launches", binaryType, "", request, &answer); err != nil {
			return err
		}
		if report, got, _ := bytes.Cut(answer.Bytes(), []byte{0}); !bytes.Contains(report, statusOK) || !bytes.Equal(got, want) {
			return fmt.Errorf("a wrong answer: %.500s", report)
		}
		return nil
	}
	for _, pause := range []time.Duration{largePause, 0} {
		times, err := timeEach(largeLaunches, pause, launch)
		if err != nil {
			return err
		}
		show("large", "%s, with %d MiB of buffers each way and pauses of %v", summary(times), largeSize>>20, pause)
	}
	return nil
}
