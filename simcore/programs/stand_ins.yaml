# Stand-ins for real tools that public lessons use. They take time and memory, and analyse nothing.
- name: bowtie2-build
  summary: a stand-in for Bowtie 2's indexer; the index that it writes holds no data
  version: 2.5.3
  parallel: threads
  options:
    - {name: threads, type: integer, default: 1, minimum: 1, help: how many threads to use}
    - {name: quiet, short: q, type: flag, help: accepted}
    - {name: fasta, short: f, type: flag, help: accepted}
  operands:
    - {name: reference, help: the genome}
    - {name: index, help: how the names of the index's files start}
  threads: threads
  seconds: 3 * minute * (0.3 + 0.7 / workers)
  memory_mb: 450
  inputs:
    - {path: "{{ reference }}"}
  outputs:
    - {path: "{{ index }}.1.bt2", text: &index "a stand-in's index of {{ reference }}", size_kb: 50000}
    - {path: "{{ index }}.2.bt2", text: *index, size_kb: 35000}
    - {path: "{{ index }}.3.bt2", text: *index, size_kb: 20}
    - {path: "{{ index }}.4.bt2", text: *index, size_kb: 35000}
    - {path: "{{ index }}.rev.1.bt2", text: *index, size_kb: 50000}
    - {path: "{{ index }}.rev.2.bt2", text: *index, size_kb: 35000}
  start_text: "bowtie2-build: this is the simulator's stand-in, so the index will hold no data"
  end_text: "Total time: {{ hms(elapsed) }}"

- name: bowtie2
  summary: a stand-in for the read aligner Bowtie 2; it aligns nothing
  version: 2.5.3
  parallel: threads
  options:
    - {name: index, short: x, help: how the names of the index's files start}
    - {name: mates1, short: "1", help: the first reads of each pair}
    - {name: mates2, short: "2", help: the second reads of each pair}
    - {name: unpaired, short: U, help: reads that are not in pairs}
    - {name: sam, short: S, default: /dev/stdout, help: the file to write}
    - {name: threads, short: p, type: integer, default: 1, minimum: 1, help: how many threads to use}
    - {name: very-fast, type: flag, help: half the time}
    - {name: very-sensitive, type: flag, help: twice the time}
    - {name: fast, type: flag, help: accepted}
    - {name: sensitive, type: flag, help: accepted}
    - {name: local, type: flag, help: accepted}
    - {name: no-unal, type: flag, help: accepted}
    - {name: fastq, short: q, type: flag, help: accepted}
  threads: threads
  seconds: minute * (0.5 if very_fast else 2 if very_sensitive else 1) * (0.05 + 0.95 / workers)
  memory_mb: 250 + 20 * threads
  inputs:
    - {path: "{{ index }}.1.bt2", made_by: bowtie2-build}
    - {path: "{{ item }}", each: "[name for name in [mates1, mates2, unpaired] if name]"}
  failures:
    - when: not (unpaired or mates1 and mates2)
      message: "Error: Must specify at least one read input with -U/-1/-2"
  outputs:
    - path: "{{ sam }}"
      text: "@HD\tVN:1.5\tSO:unsorted\n@CO\tThe simulator's stand-in for bowtie2 aligned nothing."
