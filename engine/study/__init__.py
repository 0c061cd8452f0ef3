"""What a study asks for: its request, its methods, the fits that it lacks, and whether it is as stored."""
