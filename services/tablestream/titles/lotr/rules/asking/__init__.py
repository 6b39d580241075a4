"""Who is asked when: windows, the danger that makes one matter, and questions that are answered for a seat."""
