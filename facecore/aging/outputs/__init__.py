"""What is made of several aged pictures: a timeline, a comparison, a group photo and the stages."""
